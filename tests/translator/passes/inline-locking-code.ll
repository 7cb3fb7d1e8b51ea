; What locks is to be inlined, unless it is recursive.

declare i32 @rhizome.beginHold()

define void @recursive() {
  call void @lock()
  call void @recursive()
  ret void
}

define void @lock() noinline {
  %held = call i32 @rhizome.beginHold()
  ret void
}

; CHECK: define void @recursive() {
; CHECK: define void @lock() #[[LOCK:[0-9]+]]
; CHECK: attributes #[[LOCK]] = { alwaysinline }
