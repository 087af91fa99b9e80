package fakeaws

import "strings"

var imageBuilderRoutes = []route{
	getByARN("Component", "componentBuildVersionArn"),
	getByARN("Workflow", "workflowBuildVersionArn"),
	getByARN("Image", "imageBuildVersionArn"),
	getByARN("ImageRecipe", "imageRecipeArn"),
	getByARN("ContainerRecipe", "containerRecipeArn"),
	getByARN("InfrastructureConfiguration", "infrastructureConfigurationArn"),
	getByARN("DistributionConfiguration", "distributionConfigurationArn"),
	getByARN("ImagePipeline", "imagePipelineArn"),
	getByARN("LifecyclePolicy", "lifecyclePolicyArn"),
}

func getByARN(noun, parameter string) route {
	wrapper := strings.ToLower(noun[:1]) + noun[1:]
	return get("Get"+noun, "/Get"+noun, func(r *request) (response, *fault) {
		arn := r.query.Get(parameter)
		// A version without a build number means its first build.
		if r.ImageBuilder[arn] == nil && r.ImageBuilder[arn+"/1"] != nil {
			arn += "/1"
		}
		return sendEntry(r.ImageBuilder, arn, wrapper)
	})
}
