; The real function takes the place of its stand-in.

declare void @sanitizer.startClock()

define void @support.sanitizer.startClock() {
  ret void
}

define void @kernel() {
  call void @sanitizer.startClock() memory(inaccessiblemem: readwrite)
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 7, !"rhizome.sanitize", i32 1}

; CHECK: define internal void @startClock()
; CHECK: call void @startClock(){{$}}
