; Made-up names give way to ones from the user's variables.

define float @kernel(ptr %values, i32 %column.var) {
  %conv21 = sitofp i32 %column.var to float
  %mul7 = fmul float %conv21, %conv21
  %add3 = add i32 %column.var, 1
  %arrayidx = getelementptr float, ptr %values, i32 %add3
  %1 = load float, ptr %arrayidx
  ret float %1
}

; CHECK: %columnAsFloat. = sitofp
; CHECK-NEXT: %columnAsFloatSquared. = fmul
; CHECK-NEXT: %columnPlus1. = add
; CHECK-NEXT: getelementptr
; CHECK-NEXT: %valuesElement.{{[0-9]*}} = load
