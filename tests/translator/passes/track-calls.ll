; A call from the user's code is on the stack while it runs.

declare void @support.sanitizer.startCalls(ptr)
declare i64 @support.sanitizer.callState()
declare void @support.sanitizer.enterCall(i64, i32)
declare void @support.sanitizer.leaveCall(i64)

define void @kernel() !dbg !2 {
  call void @helper(), !dbg !4
  ret void
}

define void @helper() {
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !3, emissionKind: LineTablesOnly)
!2 = distinct !DISubprogram(name: "kernel", file: !3, line: 1, unit: !1, spFlags: DISPFlagDefinition)
!3 = !DIFile(filename: "k.cpp", directory: "")
!4 = !DILocation(line: 2, scope: !2)

; CHECK: call void @sanitizer.startCalls(ptr %calls)
; CHECK: call void @sanitizer.enterCall(
; CHECK-NEXT: call void @helper()
; CHECK-NEXT: call void @sanitizer.leaveCall(
