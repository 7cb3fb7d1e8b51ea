; A library function reports the line of the user's call.

declare void @rhizome.fault(i32, i32, i64, i64, i64)

define void @kernel() !dbg !10 {
  call void @library(), !dbg !11
  ret void
}

define void @library() "rhizome-library" {
  call void @rhizome.fault(i32 0, i32 -1, i64 0, i64 0, i64 0)
  unreachable
}

!llvm.dbg.cu = !{!12}
!llvm.module.flags = !{!14}
!10 = distinct !DISubprogram(name: "kernel", file: !13, line: 5, spFlags: DISPFlagDefinition, unit: !12)
!11 = !DILocation(line: 7, column: 3, scope: !10)
!12 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !13, emissionKind: LineTablesOnly)
!13 = !DIFile(filename: "kernel.cpp", directory: "")
!14 = !{i32 2, !"Debug Info Version", i32 3}

; CHECK: call void @library(i32 0)
; CHECK: call void @rhizome.fault(i32 0, i32 %position,
; CHECK: position 0: kernel.cpp:7
