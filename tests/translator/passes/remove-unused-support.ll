; Only the support function that is called stays.

define void @kernel() {
  call void @support.called()
  ret void
}

define void @support.unused() {
  ret void
}

define void @support.called() {
  ret void
}

; CHECK: ret void
; CHECK-NOT: @support.unused
; CHECK: define void @support.called()
