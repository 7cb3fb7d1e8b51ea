; A marked local whose address is stored moves to the private array. A pointer that was loaded from there is tested.

define i32 @kernel() "rhizome-localized" {
  %text = alloca { ptr, i32 }, align 8, !rhizome.stays !{}
  %letter = getelementptr inbounds i8, ptr %text, i64 8
  store ptr %letter, ptr %text
  %pointer = load ptr, ptr %text
  %value = load i32, ptr %pointer
  ret i32 %value
}

; CHECK: %itemMemory = alloca [32 x i8], align 16, addrspace(5)
; CHECK: store ptr %letter, ptr addrspace(5)
; CHECK: br i1 %isItemMemory
; CHECK: load i32, ptr addrspace(5)
; CHECK: load i32, ptr %pointer
; CHECK: %value = phi i32
