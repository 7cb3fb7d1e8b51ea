; A failed bounds check reports the index and the size.

declare void @__ubsan_handle_out_of_bounds_abort(ptr, i64)

define void @kernel(i64 %i) {
  %fits = icmp ult i64 %i, 4
  br i1 %fits, label %good, label %bad
bad:
  call void @__ubsan_handle_out_of_bounds_abort(ptr null, i64 %i)
  unreachable
good:
  ret void
}

; CHECK: call void @rhizome.fault(i32 0, i32 -1, i64 %i, i64 4, i64 0)
; CHECK: reason 0: index {0} is out of range for size {1}
