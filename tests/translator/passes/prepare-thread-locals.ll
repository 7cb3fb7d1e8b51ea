; No address of an initializer or a destructor is taken any more.

@text = thread_local global i64 0
@__dso_handle = external global i8
declare extern_weak void @_ZTH4text()
declare i32 @__cxa_thread_atexit(ptr, ptr, ptr)
declare void @destroy(ptr)

define void @kernel() {
  %exists = icmp ne ptr @_ZTH4text, null
  br i1 %exists, label %initialize, label %done
initialize:
  call void @_ZTH4text()
  br label %done
done:
  %unused = call i32 @__cxa_thread_atexit(ptr @destroy, ptr @text, ptr @__dso_handle)
  ret void
}

; CHECK: define void @_ZTH4text()
; CHECK-NEXT: ret void
; CHECK: br i1 true, label %initialize
; CHECK: call void @destroyThreadLocal(i1 false)
; CHECK: define internal void @destroyThreadLocal(i1
; CHECK: call void @destroy(ptr @text)
