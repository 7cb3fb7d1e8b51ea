; A fault is recorded, and each caller returns when it finds the flag set.

declare void @rhizome.fault(i32, i32, i64, i64, i64)
declare void @support.recordFault(i32, i32, i64, i64, i64)

define void @kernel(ptr %out) {
  %value = call i32 @failing()
  store i32 %value, ptr %out
  ret void
}

define i32 @failing() {
  call void @rhizome.fault(i32 3, i32 4, i64 5, i64 6, i64 0)
  unreachable
}

; CHECK: %value = call i32 @failing()
; CHECK-NEXT: load i32, ptr @failed
; CHECK: ret void
; CHECK: store i32 %value
; CHECK: call void @support.recordFault(i32 3, i32 4, i64 5, i64 6, i64 0)
; CHECK-NEXT: store i32 1, ptr @failed
; CHECK-NEXT: ret i32
