; The marks go, and the load of a vtable pointer is recorded.

@mark = private constant [19 x i8] c"rhizome.field:1K:2\00"

define ptr @kernel(ptr %member) {
  %marked = call ptr @llvm.ptr.annotation.p0.p0(ptr %member, ptr @mark, ptr null, i32 0, ptr null)
  %vtable = load ptr, ptr %marked
  ret ptr %vtable
}

; CHECK: %vtable = load ptr, ptr %member
; CHECK: reads vtables: 1
