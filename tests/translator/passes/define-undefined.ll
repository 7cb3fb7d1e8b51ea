; A pointer that is never set is null.

define i32 @forgetful() {
  %pointer = alloca ptr
  call void @llvm.lifetime.start.p0(i64 8, ptr %pointer)
  %address = load ptr, ptr %pointer
  %value = load i32, ptr %address
  ret i32 %value
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"rhizome.sanitize", i32 1}

; CHECK: call void @llvm.lifetime.start
; CHECK-NEXT: store ptr null, ptr %pointer
