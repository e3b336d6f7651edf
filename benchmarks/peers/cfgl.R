# Time R's glasso, or the screening's lassos in glmnet, and print the CPU seconds.
# Usage: Rscript cfgl.R glasso|glmnet|glmnet-path GENES PENALTIES INPUT OUTPUT
# INPUT holds standardised samples x genes as doubles, gene by gene. OUTPUT gets the precision
# matrix, or the coefficients at the last penalty.
arguments <- commandArgs(trailingOnly = TRUE)
genes <- as.integer(arguments[2])
penalties <- as.numeric(strsplit(arguments[3], ",")[[1]])
values <- matrix(readBin(arguments[4], "double", file.size(arguments[4]) / 8), ncol = genes)
invisible(loadNamespace(if (arguments[1] == "glasso") "glasso" else "glmnet"))

regress <- function(gene, calls) {
  others <- values[, -gene]
  for (lambda in calls) {
    fit <- glmnet::glmnet(
      others, values[, gene], lambda = lambda, standardize = FALSE, intercept = FALSE
    )
  }
  append(fit$beta[, ncol(fit$beta)], 0, gene - 1)
}

seconds <- system.time(
  answer <- switch(arguments[1],
    glasso = glasso::glasso(cor(values), penalties, penalize.diagonal = FALSE)$wi,
    glmnet = sapply(seq_len(genes), regress, as.list(penalties)),
    `glmnet-path` = sapply(seq_len(genes), regress, list(penalties))
  )
)
writeBin(as.vector(answer), arguments[5])
cat(seconds[["user.self"]] + seconds[["sys.self"]])
