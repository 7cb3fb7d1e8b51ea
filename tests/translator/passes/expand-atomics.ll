; A short is changed as part of its word, and a 64-bit sum stays.

define void @kernel(ptr %place) {
  %kept = atomicrmw add ptr %place, i64 1 monotonic
  %short = atomicrmw or ptr %place, i16 1 monotonic
  ret void
}

; CHECK: %kept = atomicrmw add
; CHECK: or i16
; CHECK: cmpxchg ptr %word, i32
; CHECK-NOT: atomicrmw
