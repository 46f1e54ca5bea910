"""What an additive model's equation becomes in a clinic: a page, a workbook, a chart on paper."""
