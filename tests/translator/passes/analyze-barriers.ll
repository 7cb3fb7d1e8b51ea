; A barrier that depends only on the group's id is uniform.

declare i64 @cl.get_group_id(i32) memory(none)
declare void @cl.barrier() convergent

define void @kernel() {
  %group = call i64 @cl.get_group_id(i32 0)
  %isFirst = icmp eq i64 %group, 0
  br i1 %isFirst, label %wait, label %done
wait:
  call void @cl.barrier()
  br label %done
done:
  ret void
}

; CHECK: uniform barriers: 1
