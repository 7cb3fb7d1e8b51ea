; The mark of an unused sum of four bytes is 0x42.

declare void @support.markAtomic(i64, i32)

define void @kernel(ptr %sum) {
  %unused = atomicrmw add ptr %sum, i32 1 monotonic
  ret void
}

; CHECK: call void @support.markAtomic(i64 %{{[0-9]+}}, i32 66)
; CHECK-NEXT: atomicrmw add
