; The entry's parameter becomes a kernel argument, and only what it reaches is copied.

@table = constant [1 x i32] [i32 7]

define void @enter(ptr dereferenceable(8) %object) {
  call void @helper(ptr %object, ptr @table)
  ret void
}

define void @helper(ptr %object, ptr %table) {
  ret void
}

define void @unrelated() {
  ret void
}

; CHECK: @table = internal constant [1 x i32] [i32 7]
; CHECK: define internal void @helper(
; CHECK-NOT: @unrelated
; CHECK: define void @Kernel()
; CHECK-NEXT: [[SELF:%[0-9]+]] = call dereferenceable(8) ptr @arg.self()
; CHECK-NEXT: call void @helper(ptr [[SELF]], ptr @table)
