; Fields that are only read become kernel arguments.

declare ptr @arg.self() memory(none)

define void @kernel() {
  %self = call ptr @arg.self()
  %out = load ptr, ptr %self
  %field = getelementptr i8, ptr %self, i64 8
  %number = load i32, ptr %field
  store i32 %number, ptr %out
  ret void
}

; CHECK: [[OUT:%[0-9]+]] = call ptr @arg.input.0.
; CHECK: [[NUMBER:%[0-9]+]] = call i32 @arg.input.1.
; CHECK: store i32 [[NUMBER]], ptr [[OUT]], {{.*}}!noalias
; CHECK: inputs: 2
