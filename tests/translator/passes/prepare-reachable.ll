; A function that only a dead branch calls is removed.

define i32 @kernel() {
  %flag = alloca i1
  store i1 false, ptr %flag
  %isHost = load i1, ptr %flag
  br i1 %isHost, label %host, label %device
host:
  call void @hostOnly()
  ret i32 0
device:
  ret i32 1
}

define void @hostOnly() {
  ret void
}

; CHECK: define i32 @kernel()
; CHECK-NOT: {{alloca|hostOnly}}
; CHECK: ret i32 1
; CHECK-NOT: hostOnly
