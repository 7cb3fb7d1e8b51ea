; In a program without SANITIZE, nothing keeps the sanitizer alive.

declare i1 @rhizome.isSanitized()

define void @support.sanitizer.startClock() {
  ret void
}

define i1 @asks() {
  %answer = call i1 @rhizome.isSanitized()
  ret i1 %answer
}

; CHECK: define internal void @startClock()
; CHECK: ret i1 false
