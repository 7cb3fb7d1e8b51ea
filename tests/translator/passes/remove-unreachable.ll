; Support functions stay although nothing calls them yet.

define void @kernel() {
  ret void
}

define void @unused() {
  ret void
}

define void @support.later() {
  ret void
}

; CHECK: @kernel
; CHECK-NOT: @unused
; CHECK: @support.later
