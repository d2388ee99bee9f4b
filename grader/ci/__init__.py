"""Results in the forms that CI platforms read, and the files that set those platforms up."""
