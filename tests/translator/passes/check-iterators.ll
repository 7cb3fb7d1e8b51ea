; The marked read becomes a call.

declare void @support.sanitizer.checkTreeNode(ptr, i32)

define void @kernel(ptr %node) {
  %mark = load volatile i8, ptr %node, !rhizome.tree !{}
  ret void
}

; CHECK: call void @sanitizer.checkTreeNode(ptr %node, i32 -1)
; CHECK-NEXT: ret void
