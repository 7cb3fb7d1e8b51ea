; The logarithm of 8 is 3.

define x86_fp80 @kernel() {
  %bits = call x86_fp80 @llvm.log2.f80(x86_fp80 0xK40028000000000000000)
  ret x86_fp80 %bits
}

; CHECK: ret x86_fp80 0xK4000C000000000000000
