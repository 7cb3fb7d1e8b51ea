; The type_info of `const char*` is defined, and so is that of `char`, to which it refers.

@_ZTIPKc = external constant ptr

define ptr @kernel() {
  ret ptr @_ZTIPKc
}

; CHECK-DAG: @_ZTIc = constant {{.*}}__class_type_info
; CHECK-DAG: @_ZTIPKc = constant {{.*}}__pointer_type_info{{.*}} i32 1, ptr @_ZTIc
