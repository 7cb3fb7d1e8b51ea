; A variable gets a debug record, and one of Clang's temporaries does not.

define void @kernel() !dbg !10 {
  %depth.addr = alloca i32
  %ref.tmp = alloca i32
  ret void, !dbg !11
}

!llvm.dbg.cu = !{!12}
!llvm.module.flags = !{!14}
!10 = distinct !DISubprogram(name: "kernel", file: !13, line: 5, spFlags: DISPFlagDefinition, unit: !12)
!11 = !DILocation(line: 7, column: 3, scope: !10)
!12 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !13, emissionKind: LineTablesOnly)
!13 = !DIFile(filename: "kernel.cpp", directory: "")
!14 = !{i32 2, !"Debug Info Version", i32 3}

; CHECK: #dbg_declare(ptr %depth.addr
; CHECK-NOT: #dbg_declare
; CHECK: !DILocalVariable(name: "depth"
