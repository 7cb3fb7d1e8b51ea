; A scalar leaves memory.

define i32 @kernel(i32 %given) {
  %local = alloca i32
  store i32 %given, ptr %local
  %value = load i32, ptr %local
  ret i32 %value
}

; CHECK: define i32 @kernel
; CHECK-NEXT: ret i32 %given
