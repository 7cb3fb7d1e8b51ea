; A reference may dangle, so LLVM must not read through it early.

define i32 @read(ptr noundef align 4 dereferenceable(4) %reference) {
  %value = load i32, ptr %reference
  ret i32 %value
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"rhizome.sanitize", i32 1}

; CHECK: define i32 @read(ptr %reference)
; CHECK: attributes #0 = { null_pointer_is_valid sanitize_address }
