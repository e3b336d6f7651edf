# WGCNA's modules as its tutorial finds them, in one block and at a fixed power.
#
#   Rscript blockwise.R VALUES SAMPLES
# VALUES holds a samples x genes matrix of doubles, row by row. The CPU seconds go to standard output.

invisible(capture.output(suppressMessages(library(WGCNA))))
arguments <- commandArgs(trailingOnly = TRUE)
numbers <- readBin(arguments[1], "double", file.size(arguments[1]) / 8)
values <- matrix(numbers, nrow = as.integer(arguments[2]), byrow = TRUE)
time <- system.time(blockwiseModules(values, power = 6, maxBlockSize = ncol(values), nThreads = 1))
cat(time[["user.self"]] + time[["sys.self"]], "\n")
