; The user's call that leads to a clock gets one warning, and the library's own calls none.

declare i64 @rhizomeReadClock(i32)

define void @kernel() {
  %now = call i64 @now()
  ret void
}

define i64 @now() #0 {
  %time = call i64 @clock()
  ret i64 %time
}

define i64 @clock() #0 {
  %time = call i64 @rhizomeReadClock(i32 2)
  ret i64 %time
}

attributes #0 = { "rhizome-library" }

; CHECK: !rhizome.warnings = !{![[ONLY:[0-9]+]]}
; CHECK: ![[ONLY]] = !{!"{{.*}}warning: a clock in a kernel measures nothing
