; A loop with two entries gets one header, which chooses between them.

define void @kernel(i1 %start, i1 %again) {
  br i1 %start, label %left, label %right
left:
  br label %right
right:
  br i1 %again, label %left, label %done
done:
  ret void
}

; CHECK: irr.guard:
; CHECK-NEXT: phi i1
; CHECK-NEXT: br i1
