; The program's variable becomes a local of the kernel, which destroys it. The device library's stays.

@calls = thread_local global i32 3
@errorNumber = thread_local global i32 0 #0
declare void @destroy(ptr)

define void @kernel() {
  call void @count()
  ret void
}

define void @count() {
  store i32 4, ptr @calls
  store i32 1, ptr @errorNumber
  call void @destroyer(i1 false)
  ret void
}

define void @destroyer(i1 %isDue) #1 {
  call void @destroy(ptr @calls)
  ret void
}

attributes #0 = { "rhizome-library" }
attributes #1 = { "rhizome-destroyer" }

; CHECK-NOT: @calls
; CHECK: define void @kernel()
; CHECK: store i32 3, ptr [[CALLS:%threadLocal[0-9]*]]
; CHECK: call void @count(ptr [[CALLS]]
; CHECK-NEXT: call void @destroyThreadLocals(ptr [[CALLS]]
; CHECK-DAG: store i32 4, ptr %threadLocal
; CHECK-DAG: store i32 1, ptr @errorNumber
; CHECK-DAG: call void @destroyer(i1 true, ptr %threadLocal)
