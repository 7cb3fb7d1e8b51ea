; The error names the user's line, and the library function that is to blame.
; ERROR: kernel.cpp:7:3: error: 'kernel' cannot run on a device: 'open' needs files

declare void @fopen()

define void @kernel() !dbg !10 {
  call void @open(), !dbg !11
  ret void
}

define void @open() "rhizome-library" {
  call void @fopen()
  ret void
}

!llvm.dbg.cu = !{!12}
!llvm.module.flags = !{!14}
!10 = distinct !DISubprogram(name: "kernel", file: !13, line: 5, spFlags: DISPFlagDefinition, unit: !12)
!11 = !DILocation(line: 7, column: 3, scope: !10)
!12 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !13, emissionKind: LineTablesOnly)
!13 = !DIFile(filename: "kernel.cpp", directory: "")
!14 = !{i32 2, !"Debug Info Version", i32 3}
