package collectors

import "github.com/aws/aws-sdk-go-v2/service/imagebuilder"

// Image Builder publishes no rate. This is where pacing starts.
var imageBuilderAPI = service[imagebuilder.Client]{
	prefix: "imagebuilder", quota: &quota{perSecond: 30},
	client: func(c *clients) *imagebuilder.Client { return c.imageBuilder },
}

// Its listings give only summaries, so every object is read singly.
var imageBuilderReaders = map[Kind]*reader{
	Component: {
		op: declare(imageBuilderAPI, (*imagebuilder.Client).GetComponent, func(r request) *imagebuilder.GetComponentInput {
			return &imagebuilder.GetComponentInput{ComponentBuildVersionArn: r.name}
		}),
		absent: resourceNotFound, holds: "component",
	},
	Workflow: {
		op: declare(imageBuilderAPI, (*imagebuilder.Client).GetWorkflow, func(r request) *imagebuilder.GetWorkflowInput {
			return &imagebuilder.GetWorkflowInput{WorkflowBuildVersionArn: r.name}
		}),
		absent: resourceNotFound, holds: "workflow",
	},
	ImageRecipe: {
		op: declare(imageBuilderAPI, (*imagebuilder.Client).GetImageRecipe, func(r request) *imagebuilder.GetImageRecipeInput {
			return &imagebuilder.GetImageRecipeInput{ImageRecipeArn: r.name}
		}),
		absent: resourceNotFound, holds: "imageRecipe",
	},
	ContainerRecipe: {
		op: declare(imageBuilderAPI, (*imagebuilder.Client).GetContainerRecipe, func(r request) *imagebuilder.GetContainerRecipeInput {
			return &imagebuilder.GetContainerRecipeInput{ContainerRecipeArn: r.name}
		}),
		absent: resourceNotFound, holds: "containerRecipe",
	},
	Infrastructure: {
		op: declare(imageBuilderAPI, (*imagebuilder.Client).GetInfrastructureConfiguration, func(r request) *imagebuilder.GetInfrastructureConfigurationInput {
			return &imagebuilder.GetInfrastructureConfigurationInput{InfrastructureConfigurationArn: r.name}
		}),
		absent: resourceNotFound, holds: "infrastructureConfiguration",
	},
	Distribution: {
		op: declare(imageBuilderAPI, (*imagebuilder.Client).GetDistributionConfiguration, func(r request) *imagebuilder.GetDistributionConfigurationInput {
			return &imagebuilder.GetDistributionConfigurationInput{DistributionConfigurationArn: r.name}
		}),
		absent: resourceNotFound, holds: "distributionConfiguration",
	},
	Pipeline: {
		op: declare(imageBuilderAPI, (*imagebuilder.Client).GetImagePipeline, func(r request) *imagebuilder.GetImagePipelineInput {
			return &imagebuilder.GetImagePipelineInput{ImagePipelineArn: r.name}
		}),
		absent: resourceNotFound, holds: "imagePipeline",
	},
	Image: {
		op: declare(imageBuilderAPI, (*imagebuilder.Client).GetImage, func(r request) *imagebuilder.GetImageInput {
			return &imagebuilder.GetImageInput{ImageBuildVersionArn: r.name}
		}),
		absent: resourceNotFound, holds: "image",
		busy: []sign{{
			[]string{"image", "state", "status"},
			[]string{"PENDING", "CREATING", "BUILDING", "TESTING", "DISTRIBUTING", "INTEGRATING"},
		}},
	},
	ImageLifecycle: {
		op: declare(imageBuilderAPI, (*imagebuilder.Client).GetLifecyclePolicy, func(r request) *imagebuilder.GetLifecyclePolicyInput {
			return &imagebuilder.GetLifecyclePolicyInput{LifecyclePolicyArn: r.name}
		}),
		absent: resourceNotFound, holds: "lifecyclePolicy",
	},
}
