; The `operator*` of a list's iterator reads its node.

define ptr @_ZNKSt14_List_iteratorIiEdeEv(ptr %this) {
  ret ptr %this
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"rhizome.sanitize", i32 1}

; CHECK: load volatile i8, ptr %1, align 1, !rhizome.list
