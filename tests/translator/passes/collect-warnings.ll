; A function's warnings move to the module's list.

define void @kernel() !rhizome.warnings !0 {
  ret void
}
!0 = !{!"first", !"second"}

; CHECK: !rhizome.warnings = !{![[FIRST:[0-9]+]], ![[SECOND:[0-9]+]]}
; CHECK: ![[FIRST]] = !{!"first"}
; CHECK: ![[SECOND]] = !{!"second"}
