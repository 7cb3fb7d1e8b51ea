; The code after a suspension becomes a function with the C calling convention.

declare ptr @malloc(i64)
declare void @resumed()

define ptr @task() presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %state, label %end [i8 0, label %resume]
resume:
  call void @resumed()
  br label %end
end:
  %ended = call i1 @llvm.coro.end(ptr %frame, i1 false, token none)
  ret ptr %frame
}

; CHECK: store ptr @task.resume
; CHECK: define internal void @task.resume(
; CHECK: call void @resumed()
