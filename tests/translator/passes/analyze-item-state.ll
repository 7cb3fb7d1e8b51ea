; A kernel that draws needs the host's generators.

declare ptr @rhizomeRandomState()

define void @kernel() {
  %state = call ptr @rhizomeRandomState()
  ret void
}

; CHECK: needs an environment: 1
