; An access is checked against the range of the pointer that it was computed from.

declare i1 @support.leavesRange.early(i64, i64, i64)

define i32 @kernel(ptr %base, i64 %i) {
  %element = getelementptr i32, ptr %base, i64 %i
  %value = load i32, ptr %element
  ret i32 %value
}

; CHECK-DAG: [[BASE:%[0-9]+]] = ptrtoint ptr %base
; CHECK-DAG: [[ELEMENT:%[0-9]+]] = ptrtoint ptr %element
; CHECK: call i1 @support.leavesRange.early(i64 [[BASE]], i64 [[ELEMENT]], i64 4)
; CHECK: call void @rhizome.fault
; CHECK: %value = load i32
