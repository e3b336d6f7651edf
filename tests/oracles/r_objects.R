# Writes the R files that the tests of reading open. Run it in this folder.
counts <- matrix(1:12, 3, dimnames = list(c("TP53", "ESR1", "EGFR"), c("a", "b", "c", "d")))
samples <- data.frame(
  group = factor(c("x", "x", NA, "y")), age = c(30L, NA, 50L, 60L), row.names = colnames(counts)
)
saveRDS(counts, "r_matrix.rds")
saveRDS(data.frame(gene = rownames(counts), counts, row.names = NULL), "r_frame.rds", compress = "xz")
saveRDS(Matrix::Matrix(counts, sparse = TRUE), "r_sparse.rds")
saveRDS(list(counts = counts, samples = samples), "r_list.rds")
saveRDS(function(x) x, "r_function.rds")
save(counts, samples, file = "r_workspace.RData")
