; Branches after a conditional barrier get their own copy of shared code, and meet at a barrier of their own.

declare void @cl.barrier() convergent

define void @kernel(i1 %isBusy, i1 %isFirst, ptr %out) {
entry:
  br i1 %isBusy, label %wait, label %write
wait:
  call void @cl.barrier()
  br i1 %isFirst, label %write, label %done
write:
  %value = phi i32 [ 1, %entry ], [ 2, %wait ]
  store i32 %value, ptr %out
  br label %done
done:
  ret void
}

; CHECK: br i1 %isFirst, label %[[COPY:[a-z0-9]+]], label %done.own
; CHECK: store i32 1, ptr %out
; CHECK-NEXT: br label %done{{$}}
; CHECK: done.own:
; CHECK-NEXT: call void @cl.barrier()
; CHECK: [[COPY]]:
; CHECK-NEXT: store i32 2, ptr %out
; CHECK-NEXT: br label %done.own
