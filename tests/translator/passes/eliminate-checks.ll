; A check of the id against an input is left to the launch.

declare void @rhizome.fault()
declare i64 @cl.get_global_id(i32)
declare i64 @arg.input.0.size()

define void @kernel() {
  %id = call i64 @cl.get_global_id(i32 0)
  %size = call i64 @arg.input.0.size()
  %fits = icmp ult i64 %id, %size
  br i1 %fits, label %done, label %fail
fail:
  call void @rhizome.fault()
  unreachable
done:
  ret void
}

; CHECK: br i1 true, label %done, label %fail
; CHECK: conditions to prove: 1
