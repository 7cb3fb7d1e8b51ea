; The sanitizer learns of a new block, and holds it back once it is freed.

declare ptr @_ZN7rhizome6device15allocateForItemEm(i64)
declare void @_ZN7rhizome6device14releaseForItemEPv(ptr)
declare void @support.sanitizer.beginItemBlock(i64)
declare void @support.sanitizer.freeItemBlock(ptr)
declare void @support.sanitizer.drainItemBlocks()

define void @kernel() {
  %block = call ptr @_ZN7rhizome6device15allocateForItemEm(i64 8)
  call void @_ZN7rhizome6device14releaseForItemEPv(ptr %block)
  ret void
}

; CHECK: %block = call ptr
; CHECK: call void @sanitizer.beginItemBlock(
; CHECK-NEXT: call void @sanitizer.freeItemBlock(ptr %block)
; CHECK-NEXT: call void @sanitizer.drainItemBlocks()
; CHECK-NEXT: ret void
