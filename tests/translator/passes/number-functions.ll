; An address becomes an even id, and a direct call stays.

declare void @callee()

define ptr @kernel() {
  call void @callee()
  ret ptr @callee
}

; CHECK: call void @callee()
; CHECK-NEXT: ret ptr inttoptr (i64 2 to ptr)
