; Three checks share a fault site. The two whose reasons name a switch pass when that is set.

declare void @rhizome.fault(i32, i32)

define void @kernel(i1 %fits, i1 %isNull, i1 %isZero) {
first:
  br i1 %fits, label %second, label %fail
second:
  br i1 %isNull, label %fail, label %third
third:
  br i1 %isZero, label %fail, label %done
fail:
  %reason = phi i32 [ 16777219, %first ], [ 83886084, %second ], [ 5, %third ]
  call void @rhizome.fault(i32 %reason, i32 0)
  unreachable
done:
  ret void
}

; CHECK: [[FIRST:%.*]] = call i1 @arg.switch.0.isProved()
; CHECK: or i1 [[FIRST]], %fits
; CHECK: [[SECOND:%.*]] = call i1 @arg.switch.4.isProved()
; CHECK: [[KEPT:%.*]] = xor i1 [[SECOND]], true
; CHECK: and i1 [[KEPT]], %isNull
; CHECK: br i1 %isZero
; CHECK: phi i32 [ 3, %first ], [ 4, %second ], [ 5, %third ]
