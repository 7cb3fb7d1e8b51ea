; The count goes in and comes back as a number. The other local is also reached through @published.

@published = global ptr null

define internal void @walk(i32 %depth, ptr nocapture align 4 dereferenceable(4) %count,
                           ptr nocapture align 4 dereferenceable(4) %shared) {
  %old = load i32, ptr %count
  %new = add i32 %old, %depth
  store i32 %new, ptr %count
  store i32 %new, ptr %shared
  %isDone = icmp eq i32 %depth, 0
  br i1 %isDone, label %done, label %deeper
deeper:
  %less = sub i32 %depth, 1
  call void @walk(i32 %less, ptr %count, ptr %shared)
  br label %done
done:
  ret void
}

define i32 @kernel(i32 %depth) {
  %count = alloca i32
  %shared = alloca i32
  store ptr %shared, ptr @published
  store i32 7, ptr %count
  call void @walk(i32 %depth, ptr %count, ptr %shared)
  %result = load i32, ptr %count
  ret i32 %result
}

; CHECK: call i32 @walk(i32 %depth, i32 7, ptr {{.*}}%shared)
; CHECK: define internal i32 @walk(
