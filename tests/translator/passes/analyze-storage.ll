; The kernel takes bytes of its object for an object with pointers.

@mark = private constant [16 x i8] c"rhizome.storage\00"
declare ptr @arg.self() memory(none)

define ptr @kernel() {
  %self = call ptr @arg.self()
  %object = call ptr @llvm.ptr.annotation.p0.p0(ptr %self, ptr @mark, ptr null, i32 1, ptr null)
  %pointer = load ptr, ptr %object
  ret ptr %pointer
}

; CHECK: %pointer = load ptr, ptr %self
; CHECK: uses the host's bytes as objects: 1
