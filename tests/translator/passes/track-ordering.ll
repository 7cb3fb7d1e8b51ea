; A release is noted before it happens, and an acquire after. An update whose result is unused acquires nothing.

declare void @support.sanitizer.startClock()
declare void @support.sanitizer.release(i64, i64)
declare void @support.sanitizer.acquire(i64, i64)

define void @kernel(ptr %flag, ptr %out) {
  %unused = atomicrmw add ptr %flag, i32 1 seq_cst
  %seen = load atomic i32, ptr %flag acquire, align 4
  store i32 %seen, ptr %out
  ret void
}

; CHECK: call void @sanitizer.startClock()
; CHECK: call void @sanitizer.release(
; CHECK-NEXT: atomicrmw
; CHECK-NEXT: load atomic
; CHECK: call void @sanitizer.acquire(
; CHECK-NEXT: store
