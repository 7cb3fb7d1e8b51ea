; A sum of 24 bits is done in 64, and masked.

define i24 @kernel(i24 %a, i24 %b) {
  %sum = add i24 %a, %b
  ret i24 %sum
}

; CHECK: define i64 @kernel(i64 %a, i64 %b)
; CHECK-NEXT: add i64 %a, %b
; CHECK-NEXT: and i64 {{.*}}, 16777215
