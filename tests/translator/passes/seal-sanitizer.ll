; Faults record their calls, and what the kernel does not call goes.

declare void @sanitizer.startClock()

define void @support.recordFault() {
  ret void
}

define void @support.sanitizer.recordFault() {
  fence acquire
  ret void
}

define void @support.sanitizer.release() {
  ret void
}

define void @support.sanitizer.startClock() {
  ret void
}

define void @kernel() {
  call void @sanitizer.startClock()
  ret void
}

; CHECK: define void @support.recordFault()
; CHECK-NEXT: fence acquire
; CHECK-NOT: release
; CHECK: define void @support.sanitizer.startClock()
