; `maxps` gives its second operand unless the first is greater, as for a NaN.

define <4 x float> @kernel(<4 x float> %a, <4 x float> %b) {
  %most = call <4 x float> @llvm.x86.sse.max.ps(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %most
}

; CHECK: [[A:%[0-9]+]] = extractelement <4 x float> %a, i64 0
; CHECK: [[B:%[0-9]+]] = extractelement <4 x float> %b, i64 0
; CHECK: [[GREATER:%[0-9]+]] = fcmp ogt float [[A]], [[B]]
; CHECK: select i1 [[GREATER]], float [[A]], float [[B]]
; CHECK-NOT: call {{.*}}@llvm.x86
