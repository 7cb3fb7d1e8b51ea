; The answer passes through a function that only negates it.

declare i1 @_ZN7rhizome8onDeviceEv()

define i1 @onHost() {
  %device = call i1 @_ZN7rhizome8onDeviceEv()
  %host = xor i1 %device, true
  ret i1 %host
}

define void @kernel(ptr %out) {
  %host = call i1 @onHost()
  store i1 %host, ptr %out
  ret void
}

; CHECK: store i1 false, ptr %out
