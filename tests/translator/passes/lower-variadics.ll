; The extra arguments go in an array, in slots of eight bytes.

define void @kernel() {
  call void (i32, ...) @log(i32 2, i32 7, double 1.0)
  ret void
}

define void @log(i32 %count, ...) {
  ret void
}

; CHECK: %arguments = alloca [16 x i8]
; CHECK: store i32 7
; CHECK: store double 1.0
; CHECK: call void @log(i32 2, ptr %arguments)
; CHECK: define void @log(i32 %count, ptr %arguments)
