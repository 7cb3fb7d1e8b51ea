; Vectors become arrays at a call, and their arithmetic is done lane by lane.

define <2 x float> @kernel(<2 x float> %a) {
  %twice = fadd <2 x float> %a, %a
  ret <2 x float> %twice
}

; CHECK: define [2 x float] @kernel([2 x float] %a)
; CHECK-COUNT-2: fadd float
