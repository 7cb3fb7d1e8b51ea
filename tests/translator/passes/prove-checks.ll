; A check of the id against an input is left to the launch. The high bits of its reason name its switch.

declare void @rhizome.fault(i32, i32)
declare i64 @cl.get_global_id(i32)
declare i64 @arg.input.0.size()

define void @kernel() {
  %id = call i64 @cl.get_global_id(i32 0)
  %size = call i64 @arg.input.0.size()
  %fits = icmp ult i64 %id, %size
  br i1 %fits, label %done, label %fail
fail:
  call void @rhizome.fault(i32 3, i32 0)
  unreachable
done:
  ret void
}

; CHECK: br i1 %fits, label %done, label %fail, !rhizome.provable
; CHECK: call void @rhizome.fault(i32 16777219, i32 0)
; CHECK: conditions to prove: 1
