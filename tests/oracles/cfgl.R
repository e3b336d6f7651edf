# Writes cfgl.tsv: correlated data with more genes than samples, its graphical lasso by glasso, and
# each gene's lasso by glmnet. Run it from this folder: Rscript cfgl.R
set.seed(1)
samples <- 20
genes <- 24
values <- matrix(rnorm(samples * 3), samples) %*% matrix(rnorm(3 * genes), 3) +
  matrix(rnorm(samples * genes), samples)
values <- scale(values) * sqrt(samples / (samples - 1))

lasso <- function(penalty) {
  t(sapply(seq_len(genes), function(gene) {
    fit <- glmnet::glmnet(
      values[, -gene], values[, gene], lambda = penalty,
      standardize = FALSE, intercept = FALSE, thresh = 1e-14
    )
    append(fit$beta[, 1], 0, gene - 1)
  }))
}

parts <- list(
  values = values,
  glasso_0.1 = glasso::glasso(cor(values), 0.1, penalize.diagonal = FALSE, thr = 1e-10)$wi,
  glmnet_0.4 = lasso(0.4),
  glmnet_0.08 = lasso(0.08)
)
rows <- data.frame(rep(names(parts), sapply(parts, nrow)), unname(round(do.call(rbind, parts), 7)))
write.table(rows, "cfgl.tsv", sep = "\t", quote = FALSE, row.names = FALSE, col.names = FALSE)
