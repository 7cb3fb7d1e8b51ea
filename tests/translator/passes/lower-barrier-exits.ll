; With uniform barriers, a work-item that fails sets a flag and goes on to the next barrier.
; BEFORE: analyze-barriers,lower-faults

declare void @cl.barrier() convergent
declare i64 @cl.get_global_id(i32) memory(none)
declare i1 @support.isFirstInGroup()
declare void @rhizome.fault(i32, i32, i64, i64, i64)
declare void @support.recordFault(i32, i32, i64, i64, i64)

define void @kernel() {
  %id = call i64 @cl.get_global_id(i32 0)
  %fits = icmp ult i64 %id, 5
  br i1 %fits, label %wait, label %fail
fail:
  call void @rhizome.fault(i32 0, i32 0, i64 0, i64 0, i64 0)
  unreachable
wait:
  call void @cl.barrier()
  ret void
}

; CHECK: br i1 %fits
; CHECK: [[BARRIER:wait[a-z.0-9]*]]: ; preds = %{{.*}}, %
; CHECK-NEXT: call void @cl.barrier()
; CHECK: ptr @exitFlags
; CHECK: call void @support.recordFault
; CHECK: store atomic i32 1
; CHECK-NEXT: br label %[[BARRIER]]
